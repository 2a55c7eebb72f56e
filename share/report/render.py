"""Renders Vega-Lite with vl-convert, offline.

usage: render.py FORMAT[,FORMAT] STEM...   turns each STEM.vl.json into STEM.svg, STEM.pdf or STEM.png
       render.py library FILE              writes the script that draws figures in a page
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from os import sched_getaffinity
from pathlib import Path

import vl_convert

VEGA_LITE = "5.21"


def to_svg(spec: str) -> str:
    return str(vl_convert.vegalite_to_svg(spec, vl_version=VEGA_LITE, allowed_base_urls=[]))


def to_png(svg: str) -> bytes:
    return bytes(vl_convert.svg_to_png(svg, scale=2))


def render(stem: str, formats: list[str]) -> None:
    svg = to_svg(Path(f"{stem}.vl.json").read_text(encoding="utf-8"))
    if "svg" in formats:
        Path(f"{stem}.svg").write_text(svg, encoding="utf-8")
    if "pdf" in formats:
        Path(f"{stem}.pdf").write_bytes(vl_convert.svg_to_pdf(svg))
    if "png" in formats:
        Path(f"{stem}.png").write_bytes(to_png(svg))


def main(formats: str, *paths: str) -> None:
    if formats == "library":
        Path(paths[0]).write_text(vl_convert.javascript_bundle(vl_version=VEGA_LITE), encoding="utf-8")
        return
    with ProcessPoolExecutor(min(4, len(sched_getaffinity(0))), get_context("fork")) as pool:
        list(pool.map(render, paths, [formats.split(",")] * len(paths)))


if __name__ == "__main__":
    main(*sys.argv[1:])
