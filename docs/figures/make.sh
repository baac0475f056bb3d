#!/bin/bash
# Makes every figure in the docs. usage: docs/figures/make.sh [SHADOWREF]
set -eu
shadowref=$(realpath "${1:-target/release/shadowref}")
cd "$(dirname "$0")/../.."

# The methods and the pipeline. Maps are small where their texels are the point.
artefact() {
  name=$1 scene=$2
  shift 2
  "$shadowref" figure "$scene" -o "docs/figures/$name.png" --width "${width:-900}" --spp 64 --show shadow --quiet "$@"
}
panes=docs/figures/scenes/panes.toml
posts=docs/figures/scenes/posts.toml
artefact method-binary $panes --method none --method opaque --method alpha-test --method alpha-test:coverage=4
artefact method-colored $panes --method transmittance --method colored --method colored:depth=true
width=800 artefact method-dither $panes --method dither:resolution=96 --method dither:pattern=bayer4,resolution=96 \
  --method stochastic:resolution=96 --label dither:hashed --label dither:bayer4 --label stochastic
artefact method-depth docs/figures/scenes/stack.toml --method fourier --method moments --method deep:nodes=3 \
  --show depth --depth 5%,50%
artefact method-voxel-rays $posts --method voxel:grid=16 --method ray-traced:samples=1 --method ray-traced
artefact pipeline-bias $posts --method deep:resolution=256,depth_bias=0,normal_bias=0,slope_bias=0 \
  --method deep:resolution=256 --method deep:resolution=256,depth_bias=12,normal_bias=3 \
  --label "acne:no bias" --label "default:1 and 1 texel" --label "peter-panning:12 and 3 texels"
artefact pipeline-filters $posts --method deep:resolution=160 --method deep:resolution=160,kernel=7 \
  --method deep:resolution=512,filter=pcss --label hard --label pcf --label pcss
artefact pipeline-mips scenes/tree.toml --size 240x135 --method alpha-test:resolution=256 \
  --method alpha-test:resolution=256,mips=box --method alpha-test:resolution=256,mips=coverage \
  --label mips=off --label mips=box --label mips=coverage

# The figures that show what `figure` can do; their commands are in figures.md.
show() {
  name=$1 scene=$2
  shift 2
  "$shadowref" figure "scenes/$scene.toml" -o "docs/figures/$name.png" --quiet "$@"
}
show figure-panels window --size 480x270 --spp 64
show figure-plots smoke --size 320x180 --spp 96 --show shadow,scores,section,depth \
  --method colored:depth=true,resolution=512 --method fourier:resolution=512 --method deep:resolution=512
show figure-sweep tree --size 480x270 --spp 32 --show beauty,insets,scores \
  --method alpha-test --sweep resolution=64,128,256,1024

# The README's.
"$shadowref" render scenes/cloister.toml -o docs/figures/cloister.png --spp 40 --tone-map aces --quiet
show readme cloister --size 400x225 --spp 32 --width 1400 --show beauty,error,scores --beauty-tone-map aces \
  --method urp --method alpha-test --method colored
