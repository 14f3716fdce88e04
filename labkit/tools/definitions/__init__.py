"""What a yard is made from: tools, materials, tasks, recipes and neighbours."""
