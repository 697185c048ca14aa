"""The Profiles screen: editing, trying, costing and drilling a vocabulary."""
