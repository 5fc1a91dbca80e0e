import { expect, test } from "vitest";
import { openProject } from "../../src/project/files/project.js";
import { nameClash } from "../../src/project/install/name-clash.js";
import { folderWith } from "../support/cli.js";

const clash = (file, text) => nameClash(openProject(folderWith({ "Pulumi.yaml": "name: t", [file]: text })), "random");
const MODULE = "node_modules/@pulumi/random/package.json";

test.each([
  ["package.json", '{ "dependencies": { "@pulumi/random": "^4.18.0" } }'],
  [MODULE, '{ "name": "@pulumi/random", "pulumi": { "resource": true, "name": "random" } }'],
  ["requirements.txt", "pulumi>=3\npulumi-random==4.18.0\n"],
  ["pyproject.toml", 'dependencies = ["pulumi_random>=4"]'],
  ["go.mod", "require (\n\tgithub.com/pulumi/pulumi-random/sdk/v4 v4.18.0\n)"],
  ["shop.csproj", '<PackageReference Include="Pulumi.Random" Version="4.*" />'],
  ["pom.xml", "<groupId>com.pulumi</groupId>\n  <artifactId>random</artifactId>"],
  ["build.gradle", "implementation 'com.pulumi:random:4.18.0'"],
])("the published package in %s is a clash", (file, text) => {
  expect(clash(file, text)).toMatch(/--name .*spandrel wrap random/s);
});

test.each([
  ["package.json", '{ "dependencies": { "@pulumi/random": "file:sdks/random", "@pulumi/random-x": "1" } }'],
  ["package.json", '{ "dependencies": { "@pulumi/random": "workspace:*" } }'],
  [MODULE, '{ "name": "@pulumi/random", "peerDependencies": { "@pulumi/pulumi": "^3" } }'],
  ["requirements.txt", "# pulumi-random\npulumi-random-names\n"],
  ["pyproject.toml", 'dependencies = ["pulumi-random"]\n[tool.uv.sources]\npulumi-random = { path = "sdks/random" }'],
])("Spandrel's own SDK or another package in %s is none", (file, text) => {
  expect(clash(file, text)).toBeUndefined();
});
