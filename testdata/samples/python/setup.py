from setuptools import setup

setup(name="orchard", version="0.9.0", packages=["orchard", "legacy"])
