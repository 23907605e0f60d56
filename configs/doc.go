// Package configs holds the presets, as commented YAML, and loads users' own
// config files strictly: a key that is misspelt, repeated or out of range is
// refused with its line.
//
// A file starts from the default preset, or from the one that its "preset" key
// names, and needs only the keys that it changes.
package configs
