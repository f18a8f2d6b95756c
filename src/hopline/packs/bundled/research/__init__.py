"""The research pack: claims, their evidence and what they rest on."""
