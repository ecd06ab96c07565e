site_name: castwell
site_description: Quality control of concrete cast in the ground
site_dir: build/manual
use_directory_urls: false  # so that the built manual also opens from a folder
strict: true

theme:
  name: material
  font: false
  features: [navigation.sections, navigation.footer, content.code.copy]

markdown_extensions:
  - tables
  - pymdownx.superfences
  - toc:
      permalink: true

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - index.md
  - Guide:
      - guide/first-job.md
      - guide/app.md
      - guide/job.md
      - guide/thermal.md
      - guide/echo.md
      - guide/load.md
      - guide/slab.md
      - guide/defects.md
      - guide/reports.md
      - guide/python.md
      - guide/training.md
      - guide/sharing.md
  - Reference:
      - reference/glossary.md
      - reference/platforms.md
      - reference/inputs.md
      - reference/temperature-files.md
      - reference/job.md
      - reference/thermal.md
      - reference/echo.md
      - reference/load.md
      - reference/slab.md
      - reference/resistance.md
      - reference/reports.md
      - reference/commands.md
      - reference/keys.md
      - reference/codes.md
      - reference/api.md
      - architecture.md
  - Evidence:
      - evidence/thermal.md
      - evidence/thermal-site.md
      - evidence/thermal-site.md
      - evidence/echo.md
      - evidence/load.md
      - evidence/slab.md
      - evidence/resistance.md
      - evidence/verification.md
      - evidence/speed.md
      - evidence/thermal-study.md
      - evidence/echo-study.md
      - evidence/load-study.md
      - evidence/slab-study.md
