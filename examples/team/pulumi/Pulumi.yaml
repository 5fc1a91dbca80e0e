name: team
description: One program for the stacks orders, billing and sandbox
runtime: nodejs
