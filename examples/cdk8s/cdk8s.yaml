language: typescript
app: npx tsx main.ts
