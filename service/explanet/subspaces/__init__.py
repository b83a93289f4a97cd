"""In which columns one row is most unusual, or most like one class and least like another."""
