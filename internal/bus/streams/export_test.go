package streams

// OldestCluster lets a trial publish to any version.
var OldestCluster = &oldestCluster
