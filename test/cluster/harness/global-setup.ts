export default function allowSharedClusters(): void {
  process.env.KUBE_ADDONS_TEST_MAIN_PID = `${process.pid}`;
}
