"""The researcher's tasks: setting up, checking, trying out, paying for and tidying a study."""
