package locate

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const bufLock = "buf.lock"

// lockedDep is an entry of buf.lock. Version 2 has the Name, and earlier ones its parts.
type lockedDep struct{ Name, Remote, Owner, Repository, Commit string }

// bufDeps are the modules that a workspace takes from buf's registry.
type bufDeps struct {
	cached []string // the roots of the modules that buf has downloaded
	advice []string // sentences on how to get the others
}

// addDeps adds the deps of the buf.yaml in a folder, at the commits of its buf.lock.
func (f *finder) addDeps(ws *workspace, dir string, wanted []string) {
	var lock struct{ Deps []lockedDep }
	if f.has(dir, bufLock) {
		f.readYAML(join(dir, bufLock), &lock)
	}
	var absent []string
	for _, dep := range lock.Deps {
		name := path.Join(dep.Name, dep.Remote, dep.Owner, dep.Repository)
		wanted = slices.DeleteFunc(wanted, func(ref string) bool { return ref == name || strings.HasPrefix(ref, name+":") })
		root := f.inBufCache(name, dep.Commit)
		if root == "" {
			absent = append(absent, name)
			continue
		}
		ws.deps.cached = append(ws.deps.cached, root)
		// A dep imports from the other deps, since buf.lock lists the indirect ones too.
		f.workspaces[root] = &workspace{modules: []string{root}, included: []string{root}, deps: ws.deps}
	}
	advise := func(deps []string, lacking, command string) {
		if len(deps) > 0 {
			ws.deps.advice = append(ws.deps.advice, fmt.Sprintf("%s has deps that %s lacks (%s). Run `%s` in its folder to get them",
				f.disk.show(join(dir, bufModule)), lacking, strings.Join(deps, ", "), command))
		}
	}
	advise(wanted, bufLock, "buf dep update")
	advise(absent, "buf's cache", "buf build")
}

// inBufCache returns the folder of a module's files in buf's cache, or "".
func (f *finder) inBufCache(name, commit string) string {
	cache := bufCacheDir()
	if f.FS != nil || cache == "" || !filepath.IsLocal(path.Join(name, commit)) {
		return "" // a load from an FS must not read outside it
	}
	for _, digestType := range []string{"b5", "shake256"} {
		dir, err := f.disk.locate(filepath.Join(cache, "v3", "modules", digestType, name, commit))
		if err == nil && f.has(dir, "module.yaml") { // buf writes that file last
			return join(dir, "files")
		}
	}
	return ""
}

// bufCacheDir finds the cache as buf does. os.UserCacheDir would be wrong on macOS.
func bufCacheDir() string {
	places := [][2]string{{"BUF_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "buf"}, {"HOME", ".cache/buf"}}
	if runtime.GOOS == "windows" {
		places[2] = [2]string{"LOCALAPPDATA", "buf"}
	}
	for _, place := range places {
		if dir := os.Getenv(place[0]); dir != "" {
			return filepath.Join(dir, place[1])
		}
	}
	return ""
}

func (ws *workspace) hasDeps() bool {
	return ws != nil && len(ws.deps.cached)+len(ws.deps.advice) > 0
}

func (ws *workspace) cachedDeps() []string {
	if ws == nil {
		return nil
	}
	return ws.deps.cached
}
