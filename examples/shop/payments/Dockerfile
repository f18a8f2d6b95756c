FROM eclipse-temurin
COPY . .
