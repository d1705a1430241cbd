"""Launch the dashboard, and show the navigation and the sidebar around its pages."""
