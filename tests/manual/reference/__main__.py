"""`python -m tests.manual.reference` writes docs/reference from the code."""

from tests.manual.reference.pages import FOLDER, generated_pages

for name, text in generated_pages().items():
    (FOLDER / name).write_text(text)
