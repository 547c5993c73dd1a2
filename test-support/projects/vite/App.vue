<script setup lang="ts">
import { kernel } from "offload-ts";
import { reactive, ref } from "vue";
import { probe } from "./shared/probes.js";

const state = reactive({ gain: 3 });
const scaled = kernel(
  { x: "f32[]", y: "f32[]" },
  ({ x, y }, { i }) => {
    y[i] = state.gain * x[i]!;
  },
  { uses: () => [state] },
);

const more = { component: [scaled, (v: number) => 3 * v] };
probe({ more, hold: (value: object) => ref(value).value }).then(console.log);
</script>

<template>
  <p>{{ state.gain }}</p>
</template>
