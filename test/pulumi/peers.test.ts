function loadWithout(...missing: string[]): () => void {
  jest.resetModules();
  for (const name of ['@pulumi/pulumi', '@pulumi/kubernetes']) {
    jest.doMock(name, () => {
      if (!missing.includes(name)) return {};
      throw Object.assign(new Error(`Cannot find module '${name}'`), { code: 'MODULE_NOT_FOUND' });
    });
  }
  return () => jest.requireActual('../../src/pulumi');
}

test.each([[['@pulumi/kubernetes']], [['@pulumi/pulumi']], [['@pulumi/pulumi', '@pulumi/kubernetes']]])(
  'names the missing %j',
  (missing) => expect(loadWithout(...missing)).toThrow(`Run: npm install ${missing.join(' ')}`),
);
