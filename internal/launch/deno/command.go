package deno

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gcprof/internal/launch/instance"
	"gcprof/internal/recorder"
	"gcprof/internal/rewrite"
)

var (
	scriptArgument = regexp.MustCompile(`^[^-].*\.[cm]?[jt]sx?$|^(https?|jsr|npm):|^-$`)
	permissionFlag = regexp.MustCompile(`^(-A|--allow-all|--no-prompt)$`)
	// These name a file from the working directory, so Deno has to start there.
	pathFlag = regexp.MustCompile(`^(-c|--(config|import-map|env-file|lock|cert|preload|require))(=|$)`)
)

// buildCommandLine returns the arguments that make Deno wait for gcprof, and the directory to start it in.
func buildCommandLine(config instance.Config) (args []string, directory string, err error) {
	wait, hooks := filepath.Join(config.ScriptDirectory, "deno-wait.cjs"), filepath.Join(config.ScriptDirectory, "hooks.cjs")
	flags := slices.Clone(instance.InspectorFlags)
	if config.Loop == recorder.Driven {
		files := []string{wait, hooks, filepath.Join(config.ScriptDirectory, "workload-main.cjs")}
		if config.Session == nil {
			files = slices.Delete(files, 1, 2)
		}
		args, err = buildImportingCommand(config, config.RuntimePath, append(flags, sloppyImports), files, nil)
		return args, filepath.Dir(config.File), err
	}
	if args = config.Command; len(args) == 0 {
		args = slices.Concat([]string{config.RuntimePath}, RunArgs, []string{config.File}, config.Args)
	}
	flagsIndex := 1 + slices.IndexFunc(args[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	scriptIndex := 1 + slices.IndexFunc(args[1:], scriptArgument.MatchString)
	switch {
	case slices.Contains([]string{"run", "eval"}, args[flagsIndex]):
		flagsIndex++
	case scriptIndex > 0 && !slices.Contains([]string{"task", "test", "bench", "serve"}, args[flagsIndex]):
		flagsIndex = 1
	default:
		return nil, "", errors.New("of Deno's commands, gcprof follows run and eval; give it the deno run command itself")
	}
	if config.Session == nil {
		return slices.Concat(args[:flagsIndex], flags, []string{"--require=" + wait}, args[flagsIndex:]), config.Dir, nil
	}

	// Deno has loaded all that its main module imports before any load hook can be in place.
	main := args[scriptIndex]
	if !filepath.IsAbs(main) {
		main = filepath.Join(config.Dir, main)
	}
	if main, err = filepath.Abs(main); err == nil {
		main, err = filepath.EvalSymlinks(main)
	}
	allowsAll := slices.ContainsFunc(args[:scriptIndex], func(arg string) bool { return arg == "-A" || arg == "--allow-all" })
	if !allowsAll || flagsIndex > 1 && args[flagsIndex-1] != "run" || err != nil {
		return nil, "", errors.New("on Deno, --turn and explain need load hooks, and those need deno run -A with a file on disk")
	}
	config.Session.PrependEditor(func(script *rewrite.Script) { markAsMain(script, main) })
	for _, flag := range args[1:scriptIndex] {
		if flag != "run" && !permissionFlag.MatchString(flag) {
			flags = append(flags, flag)
		}
	}
	// Deno looks for deno.json and node_modules in the directory where it starts.
	if directory = filepath.Dir(main); slices.ContainsFunc(flags, pathFlag.MatchString) {
		directory = config.Dir
	}
	args, err = buildImportingCommand(config, args[0], flags, []string{wait, hooks, main}, args[scriptIndex+1:])
	return args, directory, err
}

// buildImportingCommand has deno eval import the files, in order, with all permissions and in the config's directory.
func buildImportingCommand(config instance.Config, deno string, flags, files, programArgs []string) ([]string, error) {
	directory, err := filepath.Abs(config.Dir)
	code := fmt.Sprintf("Deno.chdir(%s);", instance.EncodeJSON(directory))
	for _, file := range files {
		fileURL := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file), "/")}
		code += fmt.Sprintf("await import(%s);", instance.EncodeJSON(fileURL.String()))
	}
	return slices.Concat([]string{deno, "eval"}, flags, []string{code, "--"}, programArgs), err
}

// markAsMain lets the script at main, which had to be imported, still see itself as the main module.
func markAsMain(script *rewrite.Script, main string) {
	if script.Location == main && strings.Contains(script.Source, "import.meta.main") {
		start := 0
		if strings.HasPrefix(script.Source, "#!") {
			start = strings.IndexByte(script.Source, '\n') + 1
		}
		script.Insert(start, "import.meta.main=true;")
	}
}
