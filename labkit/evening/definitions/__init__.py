"""What an evening is made from: the scenario, the residents, the services and the design."""
