"""What the review pages and the review API share, and what the pages need besides."""
