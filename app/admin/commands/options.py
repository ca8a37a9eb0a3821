import click

reason_option = click.option("--reason", default="Not given", help="Why, for the action log.")
