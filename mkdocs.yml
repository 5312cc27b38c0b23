site_name: risknb
site_description: Jupyter widgets and fast kernels for infrastructure risk
use_directory_urls: false
theme: { name: readthedocs, highlightjs: false, navigation_depth: 2 }
extra_css: [manual.css]
hooks: [scripts/manual.py]
markdown_extensions: [{ pymdownx.highlight: { noclasses: true } }, pymdownx.superfences]
validation: { omitted_files: warn, anchors: warn }
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_options: { warnings: false }
            filters: ["!^_"]
            show_source: false
            show_root_heading: true
            show_bases: false
            merge_init_into_class: true
            show_root_full_path: false
            heading_level: 3
nav:
  - index.md
  - Using it:
      - jupyter.md
      - Your own data: files.md
      - meanings.md
      - charts.md
      - reports.md
      - instructors.md
      - parallel.md
  - Widgets:
      - widgets.md
      - cluster-explorer.md
      - swing-weight-editor.md
      - evidence-panel.md
      - hierarchy-browser.md
      - hidden-state-map.md
      - attention-triage.md
  - Methods:
      - clustering.md
      - value-models.md
      - workshop.md
      - bayes.md
      - fault-trees.md
      - decisions.md
      - fleets.md
      - transfer.md
      - fragility.md
      - attention.md
  - Reference:
      - api.md
      - limits.md
      - benchmarks.md
      - growth.md
      - Architecture: development.md
