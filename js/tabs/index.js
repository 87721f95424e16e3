import { clustersTab } from "./clusters.js";
import { distributionsTab } from "./distributions.js";
import { heatmapTab } from "./heatmap.js";
import { likelihoodTab } from "./likelihood.js";
import { overviewTab } from "./overview.js";
import { rankingTab } from "./ranking.js";
import { similarityTab } from "./similarity.js";
import { utilityTab } from "./utility.js";

/** @type {import("../panel.js").TabKind[]} */
export const TABS = [
  { name: "ranking", build: rankingTab, working: "Comparing the tables" },
  { name: "overview", build: overviewTab, working: "Counting rows" },
  { name: "heatmap", build: heatmapTab, working: "Scoring every pair of columns" },
  { name: "distributions", build: distributionsTab, working: "Counting rows" },
  { name: "clusters", build: clustersTab, working: "Finding clusters" },
  { name: "utility", build: utilityTab, working: "Training a model for each column" },
  { name: "similarity", build: similarityTab, working: "Searching for nearest rows" },
  { name: "likelihood", build: likelihoodTab, working: "Fitting a model of the original" },
];
