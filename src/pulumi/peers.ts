import { requirePeers } from '../kube/peers';

/* eslint-disable @typescript-eslint/no-require-imports */
requirePeers('kube-addons/pulumi', {
  '@pulumi/pulumi': () => require('@pulumi/pulumi'),
  '@pulumi/kubernetes': () => require('@pulumi/kubernetes'),
});
