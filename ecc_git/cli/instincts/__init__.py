"""Commands that edit, import and export instincts, and manage the projects that hold them."""
