# Each line here is a command, so that no model is needed. Leave out `run`, and an agent does the brief.
title: Text helpers
lines:
  - id: slugify
    brief: Add slugify, for URLs
    run: cp "$EXAMPLE/slugify.js" src/ && cp "$EXAMPLE/slugify.check.js" test/
    scope: [src/slugify.js, test/slugify.check.js]
  - id: truncate
    brief: Add truncate, which keeps whole words
    run: cp "$EXAMPLE/truncate.js" src/ && cp "$EXAMPLE/truncate.check.js" test/
    scope: [src/truncate.js, test/truncate.check.js]
  - id: index
    brief: Export every helper from one module
    run: for name in $(ls src); do echo "export * from \"./src/$name\";"; done > index.js
    after: [slugify, truncate]
    scope: index.js
  - id: readme
    brief: List the helpers in the README
    run: ls src | sed 's/^/- /; s/\.js$//' >> README.md
    after: [slugify, truncate]
    scope: README.md
  - id: release
    brief: Release 0.2.0
    run: npm pkg set version=0.2.0 exports=./index.js
    after: [index, readme]
    scope: package.json
