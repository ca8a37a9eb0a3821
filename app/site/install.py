"""What lets a phone install the site: its manifest, its service worker and the offline page."""

from flask import Blueprint, Response, jsonify, render_template

from app.site.assets import static_url

blueprint = Blueprint("install", __name__)


@blueprint.get("/manifest.webmanifest")
def manifest() -> Response:
    response = jsonify(
        id="/",
        name="Munchable",
        short_name="Munchable",
        description="Scan a barcode and learn whether you can eat it.",
        start_url="/scan",
        display="standalone",
        background_color="#fdf8f0",
        theme_color="#fdf8f0",
        icons=[
            {"src": static_url("icons/192.png"), "sizes": "192x192"},
            {"src": static_url("icons/512.png"), "sizes": "512x512"},
            {"src": static_url("icons/512.png"), "sizes": "512x512", "purpose": "maskable"},
        ],
    )
    response.mimetype = "application/manifest+json"
    response.cache_control.max_age = 86400
    return response


@blueprint.get("/service-worker.js")
def service_worker() -> Response:
    # A worker controls only what is under its own path, so this one cannot be in /static.
    return Response(render_template("site/service-worker.js"), mimetype="text/javascript")


@blueprint.get("/offline")
def offline() -> str:
    return render_template("site/offline.html")
