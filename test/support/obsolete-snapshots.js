// Jest only mentions obsolete snapshots. A snapshot that no test reads locks nothing, so it fails the run here.
module.exports = class ObsoleteSnapshots {
  onRunComplete(_contexts, { snapshot }) {
    this.count = snapshot.didUpdate ? 0 : snapshot.unchecked + snapshot.filesRemoved;
    if (this.count > 0)
      console.error(`${this.count} snapshots are obsolete. Remove them with: npx jest --selectProjects unit -u`);
  }

  getLastError() {
    return this.count > 0 ? new Error('Obsolete snapshots') : undefined;
  }
};
