# Synthesizes examples/cdk8s against the sources in this checkout.
language: typescript
app: npx tsx --tsconfig examples/tsconfig.json examples/cdk8s/main.ts
