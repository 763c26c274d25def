"""From what people say in sessions to reviewed commits."""
