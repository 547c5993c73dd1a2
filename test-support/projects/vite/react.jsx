import { createRoot } from "react-dom/client";
import { Plot } from "./Plot.jsx";

createRoot(document.getElementById("app")).render(<Plot />);
