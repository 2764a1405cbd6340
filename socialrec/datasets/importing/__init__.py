"""From batches of text cells to published rows: validate everything, write in chunks, publish in one step."""
