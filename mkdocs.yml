site_name: Playbench
site_description: Write a game's rules once, and bots play it.
strict: true

# scripts/site_menu.py adds, after each folder's index, the pages of that folder to which it links.
hooks: [scripts/site_menu.py]
nav:
  - Home: index.md
  - Designing: [design/index.md]
  - Recipes: [recipes/index.md]
  - Bots: [bots/index.md]
  - Hosting: [hosting/index.md]
  - Hidden Rules: [hidden-rules/index.md]
  - Games: [games/index.md]
  - Reference: [reference/index.md, glossary.md, figures.md]
  - Methods: [methods/index.md]
  - Developing: [developing/index.md, architecture.md]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false # so that the site asks no other server for anything
  icon:
    logo: material/dice-multiple
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: teal
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: teal
  features: [content.code.copy, navigation.footer, navigation.indexes, navigation.tabs, search.highlight]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
