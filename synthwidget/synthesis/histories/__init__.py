"""The model of tables that have several rows an entity: new entities first, then their histories row by row."""
