import type { PackageSchema } from "../package-schema.js";
import { type Files, genSdk } from "./gen-sdk.js";

function readme({ name, description }: PackageSchema): string {
  const main = `sdks/${name}/src/main`;
  return `${description}

Build these sources with your program. They need \`com.pulumi:pulumi\`, \`com.google.code.gson:gson\` and
\`com.google.code.findbugs:jsr305\` to compile.

With Gradle:

\`\`\`groovy
sourceSets.main.java.srcDir "$rootDir/${main}/java"
sourceSets.main.resources.srcDir "$rootDir/${main}/resources"
\`\`\`

With Maven, under \`<build><plugins>\`:

\`\`\`xml
<plugin>
  <groupId>org.codehaus.mojo</groupId>
  <artifactId>build-helper-maven-plugin</artifactId>
  <version>3.6.0</version>
  <executions>
    <execution>
      <id>${name}</id>
      <phase>generate-sources</phase>
      <goals><goal>add-source</goal><goal>add-resource</goal></goals>
      <configuration>
        <sources><source>${main}/java</source></sources>
        <resources><resource><directory>${main}/resources</directory></resource></resources>
      </configuration>
    </execution>
  </executions>
</plugin>
\`\`\`
`;
}

/** The classes read their version from a resource, which the generator leaves to a build script. */
export async function javaSdk(schema: PackageSchema): Promise<Files> {
  const { name, version } = schema;
  const generated = await genSdk("java", schema);
  const utilities = [...generated].find(([path]) => path.endsWith("/Utilities.java"))?.[1] ?? "";
  const folder = /"([\w/-]+)\/version\.txt"/.exec(utilities)?.[1] ?? `com/pulumi/${name}`;
  const resources = `src/main/resources/${folder}`;
  return new Map([
    [`${resources}/version.txt`, version],
    [`${resources}/plugin.json`, `${JSON.stringify({ resource: true, name, version })}\n`],
    ...generated,
    ["README.md", readme(schema)],
  ]);
}
