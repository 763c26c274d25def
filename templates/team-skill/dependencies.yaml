# The tools and data sources that each role needs.
roles:
$roles
