// Every program and provider that the tests, the demo and the benchmark run, as conda-forge names them.

/** One conda prefix for each key, so that changing a pin leaves the other prefixes alone. */
export const PROGRAMS = {
  // The Azure mock makes its certificate with openssl.
  engines: ["pulumi-core=3.125.0", "opentofu=1.11.5", "openssl=3.6"],
  terraform: ["terraform=1.15.5"],
  // Its package would bring a Terraform of its own.
  terragrunt: ["terragrunt=1.0.6", "--no-deps"],
  go: ["go-nocgo=1.26.3"],
  services: ["python=3.12", "pulumi-sdk-python=3.125.0", "moto=5.1.22", "postgresql=18"],
  // actionlint hands the scripts of a workflow to shellcheck.
  linters: ["actionlint=1.7.12", "shellcheck=0.11.0", "pre-commit=4.7.0"],
};

/** From PyPI, by prefix. conda-forge has Pulumi's Python language host, but not the library that programs import. */
export const PYTHON_PACKAGES = { services: ["pulumi==3.125.0", "parver==0.5"] };

/** Versions by source, newest first. conda-forge files every provider under hashicorp, whoever makes it. */
export const PROVIDERS = {
  "hashicorp/archive": ["2.8.0"],
  "hashicorp/aws": ["6.46.0", "6.0.0", "5.100.0", "5.16.0", "4.67.0", "4.40.0", "4.0.0", "3.74.1", "3.0.0"],
  "hashicorp/azuread": ["3.8.0"],
  "hashicorp/azurerm": ["4.74.0", "3.62.1"],
  "hashicorp/google": ["7.33.0"],
  "hashicorp/http": ["3.6.0"],
  "hashicorp/local": ["2.9.0"],
  "hashicorp/null": ["3.3.0"],
  "hashicorp/postgresql": ["1.26.0"],
  "hashicorp/random": ["3.9.0", "3.1.0"],
  "hashicorp/restapi": ["3.0.0"],
  "hashicorp/time": ["0.14.0"],
  "hashicorp/tls": ["4.3.0", "4.2.0", "4.1.0", "4.0.5", "4.0.4", "3.1.0"],
};

/** The Go providers under test/fixtures/providers. */
export const FIXTURES = ["fixture", "legacy", "azapi", "mimic"];
export const FIXTURE_VERSION = "1.0.0";

/** The version of `pkg/v3` in test/fixtures/pulumi/go.mod. */
export const CURRENT_PULUMI = "3.281.0";

/** Go programs, by the folder that they are built into. Each `module` is a folder under test/fixtures/pulumi. */
export const PULUMI_BUILDS = {
  current: { module: ".", packages: ["tool"] },
  hosts: { module: "hosts", packages: ["tool"] },
  generator: { module: ".", packages: ["./pulumi-language-go"] },
};

const EVERYTHING = {
  programs: Object.keys(PROGRAMS),
  providers: PROVIDERS,
  fixtures: FIXTURES,
  pulumi: Object.keys(PULUMI_BUILDS),
};

/** What each argument of scripts/set-up.mjs installs. */
export const PROFILES = {
  test: EVERYTHING,
  unit: { programs: [], providers: {}, fixtures: [], pulumi: [] },
  bench: {
    programs: ["engines", "go", "services"],
    providers: { "hashicorp/aws": ["6.46.0", "5.100.0"], "hashicorp/random": ["3.9.0"] },
    fixtures: ["mimic"],
    pulumi: [],
  },
  demo: {
    programs: ["engines"],
    providers: { "hashicorp/aws": ["6.46.0"], "hashicorp/azurerm": ["4.74.0"], "hashicorp/tls": ["4.0.5", "4.0.4"] },
    fixtures: [],
    pulumi: [],
  },
};

/** A tag of mamba-org/micromamba-releases, used where micromamba is not on PATH. */
export const MICROMAMBA_RELEASE = "2.9.0-0";
