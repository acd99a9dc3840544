"""The most that an input may be. docs/files.md states each of these."""

FILES = 10_000
FILE_BYTES = 100 * 10**9
WORKBOOK_BYTES = 4 * 10**9
"""Unpacked. A sheet is read into memory whole."""
SHEET_CELLS = 200 * 10**6
EMPTY_CELLS = 30 * 10**6
"""Up to its last value, in a sheet that is over nine tenths empty."""
ROW_BYTES = 16 * 10**6
OVERLONG = f"of over {ROW_BYTES // 10**6} MB, which is the limit"
COLUMNS = 10_000
NESTING = 64
PACKING = 300
"""How many times its own size a compressed file may unpack to, once past `UNPACKED_FREELY`."""
UNPACKED_FREELY = 64 * 10**6
EXPRESSION = 100_000
"""Characters of SQL in one key, such as `where`."""
EXPRESSION_PARTS = 3_000
"""Its columns, values and operators. A long list of values for one column counts as one."""
