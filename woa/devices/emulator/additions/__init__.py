"""What woa adds to Wine: parts of Windows that published wheels need, and Wine 10 lacks."""
