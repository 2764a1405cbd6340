"""The most that an import takes. Each is well above what the largest public data sets need."""

FILE_BYTES = 20 * 2**30
UNPACKED_BYTES = 50 * 2**30
UNPACKED_RATIO = 1000  # text packs about 5 to 1; only a file built to fill the disk comes near this
WORKBOOK_BYTES = 2**30  # unpacked; a workbook is the one format that cannot be streamed
FILES = 1000
COLUMNS = 1000
FIELD_CHARACTERS = 1_000_000
LINE_CHARACTERS = 16_000_000
