# shellcheck shell=bash
# Reads a command line as GCC and Clang do.
# shellcheck disable=SC2034  # The variables are for the scripts that source this one.

# Appends to `words` what one word of a response file stands for, with its quotes taken off.
append_unquoted() {
  local text=$1 plain='' quote='' at letter
  for ((at = 0; at < ${#text}; at++)); do
    letter=${text:at:1}
    if [[ $letter == "\\" ]]; then
      plain+=${text:++at:1}
    elif [[ $letter == "$quote" ]]; then
      quote=
    elif [[ -z $quote && $letter == [\"\'] ]]; then
      quote=$letter
    else
      plain+=$letter
    fi
  done
  append_expanded "$plain"
}

# Appends its arguments to `words`, with the contents of each @FILE in its place.
append_expanded() {
  local word part parts
  local -r one_word=$'(\\\\.|"(\\\\.|[^"\\\\])*"|\'(\\\\.|[^\'\\\\])*\'|[^[:space:]"\'\\\\])+'
  for word; do
    # A file that names itself is for the compiler to report.
    if [[ $word != @* || ! -f ${word:1} || ! -r ${word:1} ]] || ((${#FUNCNAME[@]} > 64)); then
      words+=("$word")
      continue
    fi
    mapfile -d '' parts < <(LC_ALL=C grep -aozE -e "$one_word" <"${word:1}")
    for part in "${parts[@]}"; do
      case $part in
        *[\"\'\\]*) append_unquoted "$part" ;;
        @*) append_expanded "$part" ;;
        *) words+=("$part") ;;
      esac
    done
  done
}

# Notes the input file at an index of `words`, in the language of the last -x.
note_input() {
  local index=$1 language=$2
  case $language:${words[index]} in
    *-header:* | none:*.h | none:*.hh | none:*.H | none:*.hp | none:*.hxx | none:*.hpp | none:*.HPP | none:*.h++ | none:*.tcc)
      has_header=1
      return
      ;;
    cpp-output:* | none:*.i) preprocessed[index]=c ;;
    c++-cpp-output:* | none:*.ii) preprocessed[index]=c++ ;;
  esac
  has_linker_input=1
}

# Sets, for the command line that it is given:
#   words             the same, with response files expanded
#   product           text (of the preprocessor), object, library, executable, or nothing
#   output            the value of -o
#   has_header        1 if a header is to be precompiled
#   preprocessed      for each preprocessed input, its language at its index in `words`
#   included, folders the values of -include, and the folders where those are looked for
#   linker_words      what goes to the linker by -l, -z, -Wl and -Xlinker, and the input files
#   linker_choice     the options that pick a linker
read_arguments() {
  words=() preprocessed=() included=() folders=(.) linker_words=() linker_choice=()
  output='' has_header=0 has_linker_input=0
  append_expanded "$@"
  local index word value parts language=none stops='' shared=0 passes_to_linker=0
  for ((index = 0; index < ${#words[@]}; index++)); do
    word=${words[index]} value=
    case $word in
      -[oxlzuTeABDFILU] | -M[FTQJ] | -include | -include-pch | -imacros | -iquote | -isystem | -idirafter | -isysroot | \
        -iprefix | -iwithprefix | -iwithprefixbefore | -imultilib | -ivfsoverlay | -cxx-isystem | -aux-info | -dumpbase | \
        -dumpbase-ext | -dumpdir | -specs | -wrapper | -target | -mllvm | -rpath | -resource-dir | -Xlinker | -Xassembler | \
        -Xpreprocessor | -Xclang | -Xanalyzer | --param | --sysroot | --output | --language | --include | --config | \
        --serialize-diagnostics)
        value=${words[++index]-}
        ;;
      -[oxlzBI]?*) value=${word:2} word=${word:0:2} ;;
      --output=* | --language=* | --include=*) value=${word#*=} word=${word%%=*} ;;
    esac
    case $word in
      -E | -M | -MM | --preprocess | --dependencies | --user-dependencies) stops=text ;;
      -c | -S | -r | -fsyntax-only | --compile | --assemble | --analyze | --precompile | -emit-ast) stops=${stops:-object} ;;
      -shared | --shared) shared=1 ;;
      -o | --output) output=$value ;;
      -x | --language) language=$value ;;
      -include | --include) included+=("$value") ;;
      -I | -iquote | -isystem) folders+=("$value") ;;
      -B | -fuse-ld=* | --ld-path=*) linker_choice+=("$word$value") ;;
      -l) linker_words+=("-l$value") has_linker_input=1 ;;
      -z) linker_words+=(-z "$value") ;;
      -Xlinker) linker_words+=("$value") passes_to_linker=1 ;;
      -Wl,*)
        IFS=, read -ra parts <<<"${word:4}"
        linker_words+=("${parts[@]}") passes_to_linker=1
        ;;
      - | [^-]*)
        linker_words+=("$word")
        note_input "$index" "$language"
        ;;
    esac
  done
  for word in "${linker_words[@]}"; do
    case $word in
      -shared | --shared | -Bshareable) shared=1 ;;
      -r | --relocatable) stops=${stops:-object} ;;
    esac
  done
  # Without -o, it is a question such as -Wl,--version.
  if ((passes_to_linker)) && [[ $output ]] && ((!has_header)); then has_linker_input=1; fi

  if ((!has_linker_input && !has_header)); then
    product=nothing
  elif [[ $stops ]] || ((!has_linker_input)); then
    product=${stops:-object}
  elif ((shared)); then
    product=library
  else
    product=executable
  fi
}

# Whether the first -include has been precompiled. The compilers use that only if nothing comes before it.
includes_precompiled_header() {
  local folder
  ((${#included[@]})) || return 1
  for folder in "${folders[@]/%//}" ''; do
    [[ -e $folder${included[0]}.gch || -e $folder${included[0]}.pch ]] && return 0
  done
  return 1
}
