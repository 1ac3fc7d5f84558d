"""Results as terminal tables, data files, workbooks, charts and pages."""
