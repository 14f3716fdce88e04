"""The Odds screen: many evenings, the assumptions that decide them, and the best designs."""
