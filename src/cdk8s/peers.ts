import { requirePeers } from '../kube/peers';

/* eslint-disable @typescript-eslint/no-require-imports */
requirePeers('kube-addons/cdk8s', { cdk8s: () => require('cdk8s'), constructs: () => require('constructs') });
