"""Where labels meet the methods: fitting the published methods to them, and choosing what to label next."""
