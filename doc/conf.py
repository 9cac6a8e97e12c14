"""Sphinx settings for the manual on its own. ns-3's model library can include the pages too."""

project = "gpu-rdma"
copyright = "2026, the gpu-rdma authors"
root_doc = "gpu-rdma"
highlight_language = "none"
html_theme_options = {"page_width": "1150px"}
html_extra_path = ["scenario.schema.json"]
