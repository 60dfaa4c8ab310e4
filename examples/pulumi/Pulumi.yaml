name: kube-addons-example
description: CoreDNS and Traefik on the control plane of a kubeadm cluster
runtime:
  name: nodejs
  options:
    typescript: false # `npm run build` compiles it
config:
  address:
    type: string
    description: The name or IP address at which clients reach the control plane nodes
    default: hello.example
