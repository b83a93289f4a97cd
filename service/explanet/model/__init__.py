"""Values that every layer shares: descriptions, options, errors."""
