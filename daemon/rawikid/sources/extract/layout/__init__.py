"""From lines placed on pages, as PDFs and OCR give them, to paragraphs and headings."""
