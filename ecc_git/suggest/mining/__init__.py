"""Mining tool calls for habits. A session gives sightings, and a sighting in several sessions is a habit."""
