"""The service workshop screen: a service, packs, a place and residents of one's own."""
