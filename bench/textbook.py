"""The peer of `bench.lookup`: a product page as Flask's tutorials write it, with no verdict."""

import os

from flask import Flask, render_template
from flask_login import LoginManager, UserMixin, current_user, login_required, login_user
from flask_sqlalchemy import SQLAlchemy
from sqlalchemy.orm import Mapped, mapped_column

app = Flask(__name__)
app.config["SECRET_KEY"] = "only for the benchmark"
app.config["SQLALCHEMY_DATABASE_URI"] = os.environ["BASELINE_DATABASE"]
db = SQLAlchemy(app)
login_manager = LoginManager(app)
page = app.jinja_env.from_string(
    "<!doctype html><title>{{ product.name }}</title><p>Signed in as {{ user.email }}</p>"
    "<h1>{{ product.name }}</h1><p>{{ product.brand }}</p>"
)


class User(UserMixin, db.Model):
    __tablename__ = "users"

    id: Mapped[int] = mapped_column(primary_key=True)
    email: Mapped[str]


class Product(db.Model):
    __tablename__ = "products"

    barcode: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    brand: Mapped[str]


@login_manager.user_loader
def load_user(user_id):
    return db.session.get(User, int(user_id))


@app.get("/login/<int:user_id>")
def login(user_id):
    login_user(db.get_or_404(User, user_id))
    return "Signed in"


@app.get("/products/<barcode>")
@login_required
def product(barcode):
    return render_template(page, product=db.get_or_404(Product, barcode), user=current_user)
