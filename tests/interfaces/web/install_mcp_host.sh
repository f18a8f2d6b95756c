#!/usr/bin/env bash
# Fetches the MCP Apps extension's own host library from npm, and bundles it for test_mcp_app.py.
set -euo pipefail
folder="$(dirname "$0")/../../../.mcp_host_cache"
mkdir -p "$folder"
cd "$folder"

npm install --silent --prefix . --no-audit --no-fund --no-package-lock --ignore-scripts --legacy-peer-deps \
  @modelcontextprotocol/ext-apps@2.2.0 @modelcontextprotocol/client@2.6.0 @modelcontextprotocol/core@2.6.0 \
  zod@4.6.7 esbuild@0.28.2
echo 'export * from "@modelcontextprotocol/ext-apps/app-bridge";' |
  node_modules/.bin/esbuild --bundle --global-name=McpApps --log-level=warning --outfile=host.js
