import { testAgainstOpenTofu } from "./differential.js";

testAgainstOpenTofu(6);
